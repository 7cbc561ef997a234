// SPDX-License-Identifier: GPL-2.0
/*
 * vhca: a virtual InfiniBand adapter with one port, which carries only MADs.
 *
 * Each open of /dev/vhca is one adapter, and closing it removes the adapter. The program that
 * holds it is both the cable and the firmware: the module keeps no port state, but asks for it
 * with SMPs. For a throw-away guest only.
 */
#include <linux/kfifo.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/version.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#include "frame.h"

struct buffer {
	struct ib_cqe *cqe;
	u8 *data;
};
struct vhca_pd {
	struct ib_pd ib;
};
struct vhca_ah {
	struct ib_ah ib;
	u16 lid;
	u8 sl;
};
struct vhca_cq {
	struct ib_cq ib;
	bool armed;
	DECLARE_KFIFO_PTR(done, struct ib_wc);
};
struct vhca_qp {
	struct ib_qp ib;
	DECLARE_KFIFO_PTR(buffers, struct buffer);
};

struct vhca {
	struct ib_device ib;
	char name[IB_DEVICE_NAME_MAX];
	bool no_qp0, registered, unplugged;
	struct work_struct plug;
	spinlock_t lock; /* every queue, and `qps` */
	struct vhca_qp *qps[2];
	DECLARE_KFIFO_PTR(outbox, struct frame);
	wait_queue_head_t readable;
	struct mutex asking; /* one local SMP at a time */
	struct completion answered;
	struct ib_smp answer;
};

#define OURS(type, pointer) container_of(pointer, struct type, ib)

/* A full outbox loses the frame, as a congested link would. */
static void
to_bridge(struct vhca *hca, const struct frame *frame)
{
	kfifo_in_spinlocked(&hca->outbox, frame, 1, &hca->lock);
	wake_up(&hca->readable);
}

/* The firmware: attributes of the local port */

/* Replaces a request with the local agent's answer. */
static int
ask(struct vhca *hca, struct ib_smp *smp)
{
	struct frame frame = { .kind = FRAME_LOCAL };
	__be64 tid = smp->tid;
	int error = -EIO;

	memcpy(frame.mad, smp, sizeof(*smp));
	mutex_lock(&hca->asking);
	reinit_completion(&hca->answered);
	to_bridge(hca, &frame);
	if (!hca->unplugged && wait_for_completion_timeout(&hca->answered, 60 * HZ) &&
	    !hca->unplugged) {
		*smp = hca->answer;
		smp->tid = tid;
		error = 0;
	}
	mutex_unlock(&hca->asking);
	return error;
}

static int
get(struct ib_device *device, __be16 attribute, u32 modifier, struct ib_smp *smp)
{
	*smp = (struct ib_smp){
		.base_version = 1,
		.mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = attribute,
		.attr_mod = cpu_to_be32(modifier),
		.dr_slid = IB_LID_PERMISSIVE,
		.dr_dlid = IB_LID_PERMISSIVE,
	};
	return ask(OURS(vhca, device), smp);
}

/* ib_core offers us every MAD that arrives, and each SMP of zero hops that is sent. */
static int
process_mad(struct ib_device *device, int flags, u32 port, const struct ib_wc *wc,
	    const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out, size_t *size,
	    u16 *pkey_index)
{
	const struct ib_smp *smp = (const void *)in;

	if (smp->mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE || smp->hop_cnt ||
	    (smp->method != IB_MGMT_METHOD_GET && smp->method != IB_MGMT_METHOD_SET) ||
	    smp->attr_id == IB_SMP_ATTR_SM_INFO)
		return IB_MAD_RESULT_SUCCESS; /* not ours */
	*out = *in;
	if (ask(OURS(vhca, device), (void *)out))
		return IB_MAD_RESULT_FAILURE;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static int
query_device(struct ib_device *device, struct ib_device_attr *attr, struct ib_udata *u)
{
	struct ib_smp smp;
	int error = get(device, IB_SMP_ATTR_NODE_INFO, 0, &smp);

	*attr = (struct ib_device_attr){ .kernel_cap_flags = IBK_LOCAL_DMA_LKEY };
	memcpy(&attr->sys_image_guid, smp.data + 4, 8);
	memcpy(&device->node_guid, smp.data + 12, 8);
	attr->max_pkeys = smp.data[28] << 8 | smp.data[29];
	return error;
}

static int
query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	struct ib_smp smp;
	const struct ib_port_info *info = (void *)smp.data;
	int error = get(device, IB_SMP_ATTR_PORT_INFO, port, &smp);

	attr->lid = be16_to_cpu(info->lid);
	attr->lmc = info->mkeyprot_resv_lmc & 7;
	attr->sm_lid = be16_to_cpu(info->sm_lid);
	attr->sm_sl = info->neighbormtu_mastersmsl & 15;
	attr->state = info->linkspeed_portstate & 15;
	attr->phys_state = info->portphysstate_linkdown >> 4;
	attr->port_cap_flags = be32_to_cpu(info->cap_mask);
	if (OURS(vhca, device)->no_qp0)
		attr->port_cap_flags |= IB_PORT_SM_DISABLED;
	attr->active_width = info->link_width_active;
	attr->active_speed = smp.data[62] >> 4 ? smp.data[62] & 0xf0 /* FDR and later */
					       : info->linkspeedactive_enabled >> 4;
	attr->max_mtu = attr->active_mtu = IB_MTU_2048;
	attr->gid_tbl_len = 1;
	attr->pkey_tbl_len = 32;
	return error;
}

static int
query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
	struct ib_smp smp;
	int error = get(device, IB_SMP_ATTR_PKEY_TABLE, index / 32, &smp);

	*pkey = be16_to_cpu(((__be16 *)smp.data)[index % 32]);
	return error;
}

static int
query_gid(struct ib_device *device, u32 port, int index, union ib_gid *gid)
{
	struct ib_smp smp;
	int error = get(device, IB_SMP_ATTR_GUID_INFO, 0, &smp);

	gid->global.subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
	memcpy(&gid->global.interface_id, smp.data, 8);
	return error;
}

/* Called when issm is opened or closed. */
static int
modify_port(struct ib_device *device, u32 port, int mask, struct ib_port_modify *change)
{
	struct frame frame = { .kind = FRAME_IS_SM,
			       .flag = change->set_port_cap_mask & IB_PORT_SM };

	if ((change->set_port_cap_mask | change->clr_port_cap_mask) & IB_PORT_SM)
		to_bridge(OURS(vhca, device), &frame);
	return 0;
}

static int
get_port_immutable(struct ib_device *device, u32 port, struct ib_port_immutable *fixed)
{
	fixed->gid_tbl_len = 1;
	fixed->pkey_tbl_len = 32;
	fixed->max_mad_size = IB_MGMT_MAD_SIZE;
	fixed->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	if (OURS(vhca, device)->no_qp0)
		fixed->core_cap_flags &= ~RDMA_CORE_CAP_IB_SMI;
	return 0;
}

/* The verbs: just enough for QP0 and QP1. With no DMA device, an address is a pointer. */

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
static int
create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct ib_udata *u)
#else
static int
create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct uverbs_attr_bundle *u)
#endif
{
	cq->cqe = attr->cqe;
	return kfifo_alloc(&OURS(vhca_cq, cq)->done, attr->cqe, GFP_KERNEL);
}

static int
destroy_cq(struct ib_cq *cq, struct ib_udata *u)
{
	kfifo_free(&OURS(vhca_cq, cq)->done);
	return 0;
}

static int
poll_cq(struct ib_cq *cq, int most, struct ib_wc *wc)
{
	return kfifo_out_spinlocked(&OURS(vhca_cq, cq)->done, wc, most,
				    &OURS(vhca, cq->device)->lock);
}

static int
req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags flags)
{
	struct vhca_cq *cq = OURS(vhca_cq, ib);

	guard(spinlock_irqsave)(&OURS(vhca, ib->device)->lock);
	cq->armed = true;
	return flags & IB_CQ_REPORT_MISSED_EVENTS && !kfifo_is_empty(&cq->done);
}

/* The caller holds the lock; ib_core's handler only queues work. */
static void
finish(struct ib_cq *ib, const struct ib_wc *wc)
{
	struct vhca_cq *cq = OURS(vhca_cq, ib);

	WARN_ON(!kfifo_in(&cq->done, wc, 1));
	if (cq->armed) {
		cq->armed = false;
		ib->comp_handler(ib, ib->cq_context);
	}
}

static int
create_qp(struct ib_qp *ib, struct ib_qp_init_attr *attr, struct ib_udata *u)
{
	struct vhca_qp *qp = OURS(vhca_qp, ib);

	if (attr->qp_type != IB_QPT_SMI && attr->qp_type != IB_QPT_GSI)
		return -EOPNOTSUPP;
	if (kfifo_alloc(&qp->buffers, attr->cap.max_recv_wr, GFP_KERNEL))
		return -ENOMEM;
	ib->qp_num = attr->qp_type == IB_QPT_GSI;
	guard(spinlock_irqsave)(&OURS(vhca, ib->device)->lock);
	OURS(vhca, ib->device)->qps[ib->qp_num] = qp;
	return 0;
}

static int
destroy_qp(struct ib_qp *qp, struct ib_udata *u)
{
	scoped_guard(spinlock_irqsave, &OURS(vhca, qp->device)->lock) OURS(vhca, qp->device)
		->qps[qp->qp_num] = NULL;
	kfifo_free(&OURS(vhca_qp, qp)->buffers);
	return 0;
}

static int
create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *u)
{
	OURS(vhca_ah, ah)->lid = rdma_ah_get_dlid(attr->ah_attr);
	OURS(vhca_ah, ah)->sl = rdma_ah_get_sl(attr->ah_attr);
	return 0;
}

/* ib_core compares this with a reply's address before it accepts the reply. */
static int
query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = (struct rdma_ah_attr){ .type = ah->type,
				       .port_num = 1,
				       .sl = OURS(vhca_ah, ah)->sl };
	rdma_ah_set_dlid(attr, OURS(vhca_ah, ah)->lid);
	return 0;
}

/* ib_core posts one work request at a time, here and in post_recv. */
static int
post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	struct vhca *hca = OURS(vhca, qp->device);
	const struct ib_ud_wr *ud = ud_wr(wr);
	const struct vhca_ah *ah = OURS(vhca_ah, ud->ah);
	struct ib_wc wc = { .wr_cqe = wr->wr_cqe, .opcode = IB_WC_SEND, .qp = qp };
	struct frame frame = { .kind = FRAME_PACKET,
			       .qp = qp->qp_num,
			       .sl = ah->sl,
			       .lid = ah->lid,
			       .pkey_index = ud->pkey_index };
	size_t at = 0;

	for (int i = 0; i < wr->num_sge; at += wr->sg_list[i++].length)
		memcpy(frame.mad + at, (void *)wr->sg_list[i].addr, wr->sg_list[i].length);
	if (ud->remote_qpn == qp->qp_num) /* no other QP exists */
		to_bridge(hca, &frame);
	guard(spinlock_irqsave)(&hca->lock);
	finish(qp->send_cq, &wc);
	return 0;
}

static int
post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	struct buffer buffer = { wr->wr_cqe, (u8 *)wr->sg_list[0].addr };

	return kfifo_in_spinlocked(&OURS(vhca_qp, qp)->buffers, &buffer, 1,
				   &OURS(vhca, qp->device)->lock)
		       ? 0
		       : -ENOMEM;
}

/* With no buffer posted, the MAD is lost. */
static void
receive(struct vhca *hca, const struct frame *frame)
{
	struct buffer buffer;
	struct vhca_qp *qp;

	guard(spinlock_irqsave)(&hca->lock);
	qp = hca->qps[!!frame->qp];
	if (!qp || !kfifo_get(&qp->buffers, &buffer))
		return;
	memcpy(buffer.data + sizeof(struct ib_grh), frame->mad, sizeof(frame->mad));
	finish(qp->ib.recv_cq, &(struct ib_wc){
				       .wr_cqe = buffer.cqe,
				       .opcode = IB_WC_RECV,
				       .qp = &qp->ib,
				       .port_num = 1,
				       .byte_len = sizeof(struct ib_grh) + sizeof(frame->mad),
				       .src_qp = frame->qp,
				       .slid = frame->lid,
			       });
}

/* ib_core insists on these. */
static int
any_pd(struct ib_pd *pd, struct ib_udata *u)
{
	return 0;
}
static int
destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}
static int
modify_qp(struct ib_qp *q, struct ib_qp_attr *a, int m, struct ib_udata *u)
{
	return 0;
}
static int
dereg_mr(struct ib_mr *mr, struct ib_udata *u)
{
	return 0;
}
static struct ib_mr *
get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}
static struct ib_mr *
reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 address, int access, struct ib_udata *u)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static const struct ib_device_ops verbs = {
	.owner = THIS_MODULE,
	.query_device = query_device,
	.query_port = query_port,
	.query_pkey = query_pkey,
	.query_gid = query_gid,
	.modify_port = modify_port,
	.process_mad = process_mad,
	.get_port_immutable = get_port_immutable,
	.alloc_pd = any_pd,
	.dealloc_pd = any_pd,
	.create_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.destroy_qp = destroy_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	INIT_RDMA_OBJ_SIZE(ib_pd, vhca_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_ah, vhca_ah, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, vhca_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, vhca_qp, ib),
};

/* /dev/vhca */

/* Registering asks the bridge questions, so it cannot be done inside the bridge's write. */
static void
plug(struct work_struct *work)
{
	struct vhca *hca = container_of(work, struct vhca, plug);

	hca->registered = !ib_register_device(&hca->ib, hca->name, NULL);
}

static int
cable_open(struct inode *inode, struct file *file)
{
	struct vhca *hca = ib_alloc_device(vhca, ib);

	if (!hca)
		return -ENOMEM;
	if (kfifo_alloc(&hca->outbox, 2048, GFP_KERNEL)) {
		ib_dealloc_device(&hca->ib);
		return -ENOMEM;
	}
	spin_lock_init(&hca->lock);
	mutex_init(&hca->asking);
	init_waitqueue_head(&hca->readable);
	init_completion(&hca->answered);
	INIT_WORK(&hca->plug, plug);
	hca->ib.node_type = RDMA_NODE_IB_CA;
	hca->ib.phys_port_cnt = 1;
	hca->ib.num_comp_vectors = 1;
	ib_set_device_ops(&hca->ib, &verbs);
	file->private_data = hca;
	return 0;
}

static int
cable_release(struct inode *inode, struct file *file)
{
	struct vhca *hca = file->private_data;

	hca->unplugged = true;
	complete(&hca->answered);
	flush_work(&hca->plug);
	if (hca->registered)
		ib_unregister_device(&hca->ib);
	kfifo_free(&hca->outbox);
	ib_dealloc_device(&hca->ib);
	return 0;
}

static ssize_t
cable_read(struct file *file, char __user *to, size_t size, loff_t *at)
{
	struct vhca *hca = file->private_data;
	struct frame frame;

	if (size != sizeof(frame))
		return -EINVAL;
	if (!kfifo_out_spinlocked(&hca->outbox, &frame, 1, &hca->lock))
		return -EAGAIN;
	return copy_to_user(to, &frame, size) ? -EFAULT : size;
}

static ssize_t
cable_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	struct vhca *hca = file->private_data;
	struct frame frame;

	if (size != sizeof(frame) || copy_from_user(&frame, from, size))
		return -EINVAL;
	if (frame.kind == FRAME_PACKET) {
		receive(hca, &frame);
	} else if (frame.kind == FRAME_LOCAL) {
		memcpy(&hca->answer, frame.mad, sizeof(frame.mad));
		complete(&hca->answered);
	} else if (frame.kind == FRAME_PLUG && !hca->name[0] && frame.mad[0]) {
		strscpy(hca->name, frame.mad, sizeof(hca->name));
		hca->no_qp0 = frame.flag;
		schedule_work(&hca->plug);
	} else {
		return -EINVAL;
	}
	return size;
}

static __poll_t
cable_poll(struct file *file, poll_table *table)
{
	struct vhca *hca = file->private_data;

	poll_wait(file, &hca->readable, table);
	return kfifo_is_empty(&hca->outbox) ? 0 : EPOLLIN;
}

static const struct file_operations cable_ops = {
	.owner = THIS_MODULE,
	.open = cable_open,
	.release = cable_release,
	.read = cable_read,
	.write = cable_write,
	.poll = cable_poll,
};
static struct miscdevice cable = { .minor = MISC_DYNAMIC_MINOR,
				   .name = "vhca",
				   .fops = &cable_ops };

module_misc_device(cable);
MODULE_DESCRIPTION("Virtual InfiniBand adapter for MADs");
MODULE_LICENSE("GPL");
